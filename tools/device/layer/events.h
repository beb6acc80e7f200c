// The host's events: those that it has yet to complete, and those that it gets in place of a launch's own.
#pragma once

#include "dispatch.h"

namespace cldrift::layer {

// Negative if the command has failed, or the event is null.
cl_int status_of(cl_event event);

// While there is one, any command may be waiting for the host.
bool has_open_user_event();

// Gives a new reference to `last`, which from now on tells the type and the times of `launch`.
cl_event event_for_host(cl_event launch, cl_event last);

void watch_events();

}  // namespace cldrift::layer
