from .replay import replay_trials as replay_trials
from .rig_setup import calibrate as calibrate
from .rig_setup import check_rig as check_rig
from .sitting import run_session as run_session
