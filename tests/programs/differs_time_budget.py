"""It trains for a time, and not for a number of steps."""

import time

loss, deadline = 1.0, time.monotonic() + 0.2
while time.monotonic() < deadline:
    loss *= 0.999999
print("loss", loss)
