import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from dataset.display.pictures import png_bytes
from dataset.storage.images import decode_frame, encode_frames
from dataset.storage.statistics import combine, measure

SIZES = array_shapes(min_dims=2, max_dims=2, max_side=9)


@given(arrays(np.uint8, SIZES.map(lambda size: (*size, 3))))
def test_pngs_are_lossless_to_and_from_pillow(frame):
    (ours,) = encode_frames(frame[None])
    np.testing.assert_array_equal(Image.open(io.BytesIO(ours)), frame)
    for file in (ours, png_bytes(Image.fromarray(frame))):
        np.testing.assert_array_equal(decode_frame(file, frame.shape), frame)


@given(arrays(np.float32, SIZES, elements=st.floats(0, 30, width=32)))
def test_an_earlier_formats_depth_is_read(depth):
    Image.fromarray(depth).save(file := io.BytesIO(), "TIFF", compression="tiff_adobe_deflate")
    np.testing.assert_array_equal(decode_frame(file.getvalue(), (*depth.shape, 1)), depth)


def test_a_frame_of_another_size_is_refused():
    with pytest.raises(ValueError, match="not as declared"):
        decode_frame(*encode_frames(np.zeros((1, 50, 50, 3), np.uint8)), (4, 4, 3))


@given(arrays(float, (12, 3), elements=st.floats(-5, 5)), st.integers(1, 11))
def test_statistics_of_parts_combine_to_those_of_the_whole(values, cut):
    together = combine([measure(part, len(part)) for part in np.split(values, [cut])])
    for key, expected in measure(values, 12).items():
        np.testing.assert_allclose(together[key], expected, atol=1e-6)
