from .curves import fit_curves as fit_curves
from .dimensions.fits import fit_learners as fit_learners
from .psychometric import fit_psychometric as fit_psychometric
from .psychometric import fit_sigmoids as fit_sigmoids
from .report.page import save_report as save_report
from .run import analyze as analyze
