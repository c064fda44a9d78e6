licenses(["notice"])
