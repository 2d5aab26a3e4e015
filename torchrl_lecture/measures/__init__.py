"""How good each run is at the moment. Measuring never changes what a run goes on to learn."""
