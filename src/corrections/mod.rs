//! Works out the edits that `check --fix` makes, and checks them before anything is written.
