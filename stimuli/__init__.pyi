from .curves import protocol_models as protocol_models
from .gaussian import complexity as complexity
from .gaussian import fit_error as fit_error
from .gaussian import log_evidence as log_evidence
from .probe_table import make_probes as make_probes
