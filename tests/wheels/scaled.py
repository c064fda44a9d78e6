"""A call of each op that scatters or reduces, at any size, for showing that its cost is linear."""

import numpy as np

from tests.wheels.calls import Call


def scaled_calls(items, skewed=False):
    """Tables grow with the items. When skewed, every index is the same."""
    rng = np.random.RandomState(0)
    rows, width = items // 4, 16
    ids = rng.randint(0, 1 if skewed else rows, items)
    terms, table = (np.resize(rng.randn(4099).astype("float32"), (n, width)) for n in (items, rows))
    image = terms.reshape(1, -1, 8, width)
    ones = np.ones(width, "float32")
    window = {"strides": [1, 1, 1, 1], "padding": "SAME"}
    dilation = {"input": image, "filter": image[0, :3, :3], "out_backprop": image}
    dilation |= {"rates": [1, 1, 1, 1], **window}
    indexed = {
        "UnsortedSegmentSum": {"data": terms, "segment_ids": ids, "num_segments": np.array(rows)},
        "SegmentSum": {"data": terms, "segment_ids": np.sort(ids)},
        "ScatterNd": {"indices": ids[:, None], "updates": terms, "shape": np.array(table.shape)},
        "TensorScatterAdd": {"tensor": table, "indices": ids[:, None], "updates": terms},
        "ResourceScatterAdd": {"resource": table, "indices": ids, "updates": terms},
        "SparseTensorDenseMatMul": {
            "a_indices": np.stack([ids, ids[::-1]], 1),
            "a_values": terms[:, 0],
            "a_shape": np.array([rows, rows]),
            "b": table,
        },
        "DenseBincount": {"input": ids, "size": np.array(rows), "weights": terms[:, 0]},
        "MaxPoolGradWithArgmax": {
            "input": image[..., :1],
            "grad": image[..., :1],
            "argmax": ids.reshape(1, -1, 8, 1),
            "ksize": [1, 3, 3, 1],
            **window,
        },
    }
    reduced = {
        "FusedBatchNormGrad": {"y_backprop": image, "x": image, "is_training": False}
        | dict.fromkeys(["scale", "reserve_space_1", "reserve_space_2"], ones),
        "AdjustContrastv2": {"images": image, "contrast_factor": np.array(2, "float32")},
        "FakeQuantWithMinMaxVarsPerChannelGradient": {
            "gradients": terms,
            "inputs": terms,
            "min": -ones,
            "max": ones,
        },
        "Dilation2DBackpropInput": dilation,
        "Dilation2DBackpropFilter": dilation,
        "DepthwiseConv2dNativeBackpropFilter": {
            "input": image,
            "filter_sizes": np.array([3, 3, width, 1], "int32"),
            "out_backprop": image,
            **window,
        },
        "SparseSoftmaxCrossEntropyWithLogits": {"features": terms.T, "labels": ids[:width]},
        "AddN": {"inputs": [terms] * 9},
    }
    return [Call(*pair) for pair in (indexed if skewed else indexed | reduced).items()]
