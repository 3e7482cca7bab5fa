"""The networks that the two papers compare themselves with."""

from collections.abc import Callable

from dycocl.experiments.baselines.amc_cnn import amc_cnn
from dycocl.experiments.baselines.apfs import Apfs
from dycocl.experiments.baselines.cmssan import Cmssan
from dycocl.experiments.baselines.daelstm import DaeLstm
from dycocl.experiments.baselines.eet_moco import eet_moco
from dycocl.experiments.baselines.fea_t import fea_t
from dycocl.experiments.baselines.image_resnets import resnet50
from dycocl.experiments.baselines.mcldnn import mcldnn
from dycocl.experiments.baselines.resnet import resnet
from dycocl.experiments.baselines.sscl_amc import sscl_amc
from dycocl.experiments.baselines.three_stream import three_stream
from dycocl.model.classifier import Classifier

# Each takes a frame length that is a multiple of 64, a class count, and a width: the factor on its
# channel counts, 1 for the published size.
BASELINES: dict[str, Callable[[int, int, float], Classifier]] = {
    "resnet": resnet,
    "daelstm": DaeLstm,
    "mcldnn": mcldnn,
    "threestream": three_stream,
    "fea-t": fea_t,
    "amc-cnn": amc_cnn,
    "resnet50": resnet50,
    "sscl-amc": sscl_amc,
    "eet-moco": eet_moco,
    "cmssan": Cmssan,
    "apfs": Apfs,
}

# No source gives their layers. They follow their papers' outlines, at the sizes that the DyCo-CL
# paper reports.
APPROXIMATIONS = frozenset({"sscl-amc", "eet-moco", "cmssan", "apfs"})
