"""Export to the Brain Imaging Data Structure, with its behavioural and motion extensions."""
