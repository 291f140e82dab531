from .bids.export import export_bids as export_bids
from .reading import read_recording as read_recording
from .reading import read_session as read_session
from .status import study_status as study_status
from .status import withdraw as withdraw
from .study import init_study as init_study
from .study import open_study as open_study
