"""Schedules, memory and limits, with kernels that nvcc compiled."""

import signal

import numpy as np
import pytest

INVALID_VALUE, INVALID_HANDLE = 1, 400
X = np.random.RandomState(0).randint(-1000, 1000, 128).astype("int32")


@pytest.fixture
def kernel(fatbin):
    return lambda name, *arguments, **more: dict(
        image=fatbin, name=name, arguments=arguments, **more
    )


def test_a_seed_fixes_the_order_of_blocks_and_threads_and_each_launch_has_another(run, kernel):
    launch = kernel("arrival", np.zeros(1, "int32"), 0 * X, grid=8, block=16)
    orders = [
        tuple(order) for seed in (1, 1, 2) for _, order in run(launch, launch, seed=seed).results
    ]
    assert orders[:2] == orders[2:4]
    assert len(set(orders)) == 4
    for order in orders:
        assert sorted(order) == list(range(128))
        blocks = [index // 16 for index in order]
        assert blocks != sorted(blocks)
        assert list(order[:16]) != sorted(order[:16])


def test_a_float_atomic_gives_other_bits_each_time_all_of_them_close(run, kernel):
    x = np.random.RandomState(0).randn(4096).astype("float32")
    launch = kernel("atomic_sum", x, np.zeros(1, "float32"), grid=32, block=128)
    sums = [total[0] for _, total in run(*[launch] * 5).results]
    assert len(set(sums)) > 2
    np.testing.assert_allclose(sums, x.sum(dtype="float64"), atol=1e-2)


def test_narrow_atomics_round_at_each_step(run, kernel):
    zeros = np.zeros(2, "uint16")
    ((half, brain),) = run(kernel("atomic_narrow", zeros, zeros, grid=40, block=128)).results
    assert half.view("float16").tolist() == [2048, 2048]
    assert (brain.astype("uint32") << 16).view("float32").tolist() == [256, 256]


def test_a_barrier_holds_and_without_it_poison_shows(run, kernel):
    launches = (kernel("reverse", X, barrier, grid=2, block=64, shared=256) for barrier in (1, 0))
    (held,), (raced,) = run(*launches).results
    assert held.tolist() == X.reshape(2, 64)[:, ::-1].ravel().tolist()
    assert set(raced[raced != held]) == {-1}


def test_a_barrier_polls_its_block(run, kernel):
    ((_, out),) = run(kernel("polls", X, np.zeros((128, 3), "int32"), grid=2, block=64)).results
    counts = (X < 0).reshape(2, 64).sum(1)
    assert out.tolist() == [[counts[0], 1, 0]] * 64 + [[counts[1], 0, 1]] * 64


def test_warps_shuffle_and_vote(run, kernel):
    ((_, out),) = run(kernel("warps", X, np.zeros((128, 6), "int32"), grid=2, block=64)).results
    i = np.arange(128)
    ballots = np.packbits(X < 0, bitorder="little").view("int32")
    wanted = [
        X.reshape(4, 32).sum(1)[i // 32],
        X[np.where(i % 32 >= 3, i - 3, i)],
        X[np.where(i % 8 < 7, i + 1, i)],
        X[i // 16 * 16 + 5],
        ballots[i // 32],
        X[i ^ 2] * (i % 2),
    ]
    np.testing.assert_array_equal(out.T, wanted)


def test_each_thread_has_its_own_local_memory_and_all_read_constants(run, kernel):
    ((out,),) = run(kernel("tables", X % 16, block=128)).results
    np.testing.assert_array_equal(out, np.array([2, 3, 5, 7, -11])[(X % 16 + np.arange(128)) % 5])


def test_a_function_may_call_itself_with_structures_and_its_own_frame(run, kernel):
    ((_, sums),) = run(kernel("recursive", X, np.zeros(64, "int64"), block=64)).results
    np.testing.assert_array_equal(sums, X[:64].cumsum() + np.arange(64))


def test_a_table_in_global_memory_can_be_read(run, kernel):
    ((out,),) = run(kernel("squares", X % 4, block=128)).results
    np.testing.assert_array_equal(out, (X % 4) ** 2)


def test_fresh_memory_is_poisoned(run, kernel):
    ((out,),) = run(kernel("bounded", np.zeros(5, "float32"), fresh=True)).results
    assert np.isnan(out).all()


@pytest.mark.parametrize(
    ("name", "arguments", "options", "message"),
    [
        ("poke", [X, 512], {}, "writes 4 bytes out of bounds, at byte 512 of an allocation of 512"),
        ("poke", [X, 2**64 - 4], {}, "out of bounds, at byte -4 of"),
        ("poke", [X, 2], {}, "misaligned"),
        ("poke", [X, 0], {"mistake": "freed memory"}, "freed"),
        ("poke", [X, 0], {"mistake": "host memory"}, "outside device memory"),
        ("poke", [X, 0], {"mistake": "memory of another gpu"}, "another GPU"),
        ("reverse", [X, 1], {"block": 64, "shared": 252}, "out of bounds, in shared memory"),
        ("tables", [X * 0 + 16], {}, "out of bounds, in local memory"),
        ("deadlock", [X], {"block": 32}, "waits for lanes that never arrive"),
        ("prints", [np.ones(1, "int64")], {}, "calls vprintf"),
        ("waits_in_a_call", [X], {}, "refuses a wait inside a call"),
        ("absent", [], {}, "no PTX"),
    ],
)
def test_a_fault_ends_the_process_and_names_the_kernel(
    run, kernel, name, arguments, options, message
):
    finished = run(kernel(name, *arguments, **options))
    assert finished.code == 70
    assert finished.err.startswith(f"Simulated GPU fault: {name}: ")
    assert message in finished.err


def test_the_host_cannot_read_device_memory(run, kernel):
    assert run(kernel("poke", X, 0, mistake="read by the host")).code == -signal.SIGSEGV


def test_launches_that_a_gpu_would_refuse(run, kernel):
    limits = [{"grid": 0}, {"grid": -(2**31)}, {"block": 65}, {"shared": 48 * 1024 + 1}]
    mistakes = [{"mistake": f"{what} of another gpu"} for what in ("stream", "module")]
    codes = run(*(kernel("bounded", X, **options) for options in limits + mistakes)).results
    assert codes == [INVALID_VALUE] * 4 + [INVALID_HANDLE] * 2
