"""Which comments in a thread are worth reading: cleaning, features, rankers and their study."""
