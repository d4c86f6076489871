"""The answerer that is a log of past cases: a new case answers as the old ones of its item did."""
