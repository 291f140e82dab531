"""The shared nouns: settings, trials, responses, samples, calibrations and errors."""
