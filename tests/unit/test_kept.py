from samebits.running.runner import kept


def test_an_environment_is_made_once_and_the_oldest_go_unless_in_use(cache):
    made = []
    foreign = cache.path("environments", "mine")
    foreign.mkdir()

    def get(name):
        def make(folder):
            made.append(name)
            (folder / "bin").mkdir(parents=True)
            (folder / "bin/python").touch()

        return kept.entry(cache, name, make)

    in_use, unused = get("in-use"), get("unused").python
    assert get("unused").python == unused
    assert made == ["in-use", "unused"]
    for number in range(kept.MOST + 1):
        get(str(number))
    assert (in_use.python.exists(), foreign.exists(), unused.exists()) == (True, True, False)
    assert len(list(cache.root.glob("environments/*"))) == kept.MOST + 2
