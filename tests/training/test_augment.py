import numpy as np
import pytest

from scrubin.training.augment import random_view
from scrubin.video.content import Area


@pytest.mark.parametrize("seed", range(20))
def test_a_box_follows_its_instrument(seed):
    image = np.zeros((200, 300, 3), np.uint8)
    image[40:80, 180:240] = 255
    view, [box] = random_view(
        image, Area(0.1, 0, 0.9, 1), [Area(0.6, 0.2, 0.8, 0.4)], (140, 98), np.random.default_rng(seed)
    )
    rows, columns = np.nonzero(view.mean(axis=2) > view.mean(axis=2).max() * 0.7)
    assert (columns.mean() / 140, rows.mean() / 98) == pytest.approx(
        ((box.left + box.right) / 2, (box.top + box.bottom) / 2), abs=0.05
    )
