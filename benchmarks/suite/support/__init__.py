"""Tables, learners and timers, for the asv suite and the other benchmarks."""
