from .fits import fit_curves as fit_curves
