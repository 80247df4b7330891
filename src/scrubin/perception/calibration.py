"""Everything between the heads' logits and an observation that is fitted rather than trained by gradient."""

from dataclasses import asdict, dataclass
from typing import Self, get_type_hints

import numpy as np

from scrubin.arrays import check_shapes
from scrubin.description import Description
from scrubin.errors import reading
from scrubin.pack import CALIBRATION, Pack, Tensors
from scrubin.perception.instruments import InstrumentScaling
from scrubin.perception.phase import PhaseEvidence
from scrubin.perception.triplets import TripletEvidence
from scrubin.perception.view import Familiarity
from scrubin.perception.workflow import Workflow


def _shapes(about: Description, states: int, features: int) -> dict[str, tuple[int, ...]]:
    procedure = about.procedure
    phases, instruments = len(procedure.phases), len(procedure.instruments)
    return {
        "instruments.slope": (1,),
        "instruments.offsets": (instruments,),
        "workflow.phases": (states, len(about.tracked)),
        "workflow.start": (states,),
        "workflow.moves": (states, states),
        "workflow.awaits": (states, instruments),
        "phases.usage": (phases, instruments),
        "phases.weights": (3,),
        "triplets.usual": (phases, len(procedure.activities)),
        "triplets.weights": (3,),
        "familiarity.mean": (features,),
        "familiarity.whitening": (features, features),
        "familiarity.limits": (3,),
    }


@dataclass(frozen=True)
class Calibration:
    instruments: InstrumentScaling
    workflow: Workflow
    phases: PhaseEvidence
    triplets: TripletEvidence
    familiarity: Familiarity

    @classmethod
    def of(cls, pack: Pack) -> Self:
        tensors = pack.tensors(CALIBRATION)
        with reading(pack.folder / CALIBRATION):
            check_shapes(tensors, _shapes(pack.about, tensors["workflow.start"].size, tensors["familiarity.mean"].size))
        return cls(
            **{
                part: kind(**{name: tensors[f"{part}.{name}"] for name in get_type_hints(kind)})
                for part, kind in get_type_hints(cls).items()
            }
        )

    def stored(self) -> Tensors:
        tensors = {f"{part}.{name}": array for part, arrays in asdict(self).items() for name, array in arrays.items()}
        return tensors | {"familiarity.whitening": self.familiarity.whitening.astype(np.float16)}
