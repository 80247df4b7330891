"""CholecT45: `triplet/VIDnn.txt` with a column for each triplet of `dict/triplet.txt`, and `data/VIDnn/`."""

import re
from collections.abc import Iterator
from pathlib import Path

from scrubin.corpus.labels import Label, Names, case_name
from scrubin.errors import ScrubinError, reading
from scrubin.procedure import Activity
from scrubin.textfiles import read_text
from scrubin.times import LONGEST_CASE
from scrubin.video.folder import numbered_images, visible_files


def _columns(path: Path, names: Names) -> list[Activity]:
    if not path.is_file():
        raise ScrubinError(f"{path} is missing; it comes with the data set, and says which triplet each column is")
    with reading(path):
        entries = (line.partition(":") for line in read_text(path).splitlines() if line.strip())
        by_number = {int(number): names.activity(*triplet.split(",", 2)) for number, _, triplet in entries}
        return [by_number[number] for number in range(len(by_number))]


def read_cholect45(root: Path, names: Names) -> Iterator[Label]:
    """The files of instruments, verbs and targets repeat what the triplets say, and are not read."""
    columns = _columns(root / "dict" / "triplet.txt", names)
    looked_for = dict.fromkeys((activity.instrument for activity in columns), False)
    for path in visible_files(root / "triplet", {".txt"}):
        folder = root / "data" / path.stem
        images = numbered_images(folder) if folder.is_dir() else {}
        for number, line in enumerate(read_text(path).split("\n"), 1):
            if cells := re.findall(r'[^\s,;"]+', line):
                second, *flags = cells
                is_time = second.isdecimal() and float(second) <= LONGEST_CASE
                if not (is_time and len(flags) == len(columns) and set(flags) <= {"0", "1"}):
                    raise ScrubinError(f"{path}, line {number}: not a frame number and {len(columns)} zeros or ones")
                activities = tuple(each for each, flag in zip(columns, flags, strict=True) if flag == "1")
                instruments = looked_for | {activity.instrument: True for activity in activities}
                image = images.get(int(second))
                yield Label(case_name(path.stem), float(second), image, instruments=instruments, activities=activities)
