"""Reading luigi.cfg into the groups of settings that the stages declare."""
