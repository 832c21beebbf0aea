#include <libxml/xmlversion.h>
// The system's ICU headers clash with Foundation's own copy, and nothing used here needs them.
#undef LIBXML_ICU_ENABLED
#include <libxml/parser.h>
#include <libxml/SAX2.h>
