from annualbert.analysis.definition import Analysis

ANALYSES: list[Analysis] = []
