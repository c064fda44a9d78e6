import zipfile

import pytest

from samebits.base.errors import InputError
from samebits.model.release import vendor
from samebits.model.release.table import resolve


def test_a_build_without_cuda_is_refused(project, miniature):
    with zipfile.ZipFile(miniature, "a") as archive:
        archive.writestr("tensorflow/python/platform/build_info.py", "{'is_cuda_build': False}")
    with pytest.raises(InputError, match="built without CUDA"):
        vendor.as_built(resolve(project, "2.3"), miniature)
