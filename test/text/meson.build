# Tests of nntrainer/text.
