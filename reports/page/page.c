#include "reports/page/page.h"
bool page_write(FILE *output, struct database *database, int64_t model_id, struct error *error){return output&&database&&model_id&&error;}
