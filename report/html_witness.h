// A witness on the page: its two runs side by side, and the plot of its sweep.
#pragma once

#include "report/markup.h"
#include "report/report.h"

namespace cldrift::report {

Markup runs_table(const Witness& witness);
Markup inputs_table(const Witness& witness);
// Empty if there are fewer than two points.
Markup plot(const Sweep& sweep);

}  // namespace cldrift::report
