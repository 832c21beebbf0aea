#include <png.h>

// Swift cannot see these macros.
static const png_uint_32 ambit_png_bgra = PNG_FORMAT_BGRA;
static inline size_t ambit_png_greatest_size(png_image image) { return PNG_IMAGE_PNG_SIZE_MAX(image); }
