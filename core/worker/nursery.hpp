#pragma once

namespace clstress {

// Turns this process into one that forks a worker, tells the supervisor when that has ended, and
// forks the next when asked. Returns only in a worker.
//
// Shrinking a crash uses up dozens of workers, and most of a worker's start is loading the driver's
// libraries. So the nursery loads them once. It never calls them, and so hands on no driver state.
void run_nursery();

}  // namespace clstress
