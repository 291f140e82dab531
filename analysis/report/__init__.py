"""What an analysis found, as plain data, and its figures, files and page. Knows no study."""
