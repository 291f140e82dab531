from .fits import fit_psychometric as fit_psychometric
from .fits import fit_sigmoids as fit_sigmoids
