//! Coordinates the gate, runs, the agent and review behind one command list.
