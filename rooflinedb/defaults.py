"""The defaults that the settings share with the analysis, which reads no settings."""

# For how many runs a regression keeps failing the gate.
WINDOW = 20
# The smallest lasting change that the gate and `changes` report.
MIN_CHANGE_PCT = 2.0
# Two runs say less about noise than a series does, so `compare` asks for more.
COMPARE_MIN_CHANGE_PCT = 5.0
