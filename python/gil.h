#pragma once

// When Python shuts down, it ends any daemon thread that asks for the GIL by unwinding it. That
// would abort the process in a destructor, so these guards put such a thread to sleep instead.

#include <Python.h>

#include "platform/threads.h"

namespace tosaref::python {

template <class Take>
[[gnu::noinline]] void take_gil_or_sleep(Take take) {
  struct Sleeper {
    bool is_unwinding = true;
    ~Sleeper() {
      if (is_unwinding) platform::sleep_for_ever();
    }
  } sleeper;
  take();
  sleeper.is_unwinding = false;
}

class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    take_gil_or_sleep([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

class WithGil {
 public:
  WithGil() {
    take_gil_or_sleep([this] { state_ = PyGILState_Ensure(); });
  }
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_ = PyGILState_UNLOCKED;
};

}  // namespace tosaref::python
