from itertools import combinations

import pytest

pytest.importorskip("gnuradio.gr")
pytest.importorskip("PyQt5")
from gnuradio.dycocl.view.boxes import place_label
from PyQt5.QtCore import QRectF, QSizeF


def test_labels_of_a_crowd_stay_in_view_and_off_each_other():
    area, taken = QRectF(50, 50, 400, 300), []
    for left in range(50, 450, 4):
        if label := place_label(QSizeF(70, 17), QRectF(left, 0, 3, 500), area, taken):
            taken.append(label)
    assert len(taken) > 40
    assert all(area.contains(label) for label in taken)
    assert not any(one.intersects(other) for one, other in combinations(taken, 2))
