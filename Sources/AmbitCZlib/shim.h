#include <zlib.h>

// inflateInit2 is a macro, which Swift does not import.
static inline int ambit_inflate_start(z_stream *stream, int window_bits) { return inflateInit2(stream, window_bits); }
