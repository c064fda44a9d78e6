import zipfile

from samebits.model.release import vendor


def test_a_build_without_cuda_is_tested_only_on_the_cpu(samebits, miniature):
    assert vendor.has_cuda(miniature)
    with zipfile.ZipFile(miniature, "a") as archive:
        archive.writestr("tensorflow/python/platform/build_info.py", "{'is_cuda_build': False}")
    result = samebits("matrix", "--wheel", miniature, "--device", "simulated-gpu")
    assert (result.code, "has no CUDA, so it runs only on the CPU" in result.err) == (2, True)
    result = samebits("wheel", "--from-wheel", miniature)
    assert (result.code, "was built without CUDA" in result.err) == (2, True)
