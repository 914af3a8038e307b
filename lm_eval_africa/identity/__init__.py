"""Which system gave a run's answers. Runs, the answer store and grids all ask `fingerprints.identify`."""
