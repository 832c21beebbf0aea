// Cairo puts pictures together, Pango sets their text, and GdkPixbuf decodes their base map's tiles. Each is loaded when
// it is first needed: linking them would add at least 9 ms to the start of every command.
#if __has_include(<cairo/cairo.h>)
#include <cairo/cairo.h>
#else
#include <cairo.h>
#endif
#include <dlfcn.h>
#include <stddef.h>

// Pango's and GdkPixbuf's own headers need GLib's, which only pkg-config can find. Package.swift says why that is not asked.
void *pango_cairo_create_layout(cairo_t *context);
void pango_cairo_layout_path(cairo_t *context, void *layout);
void *pango_font_description_from_string(const char *name);
void pango_font_description_free(void *font);
void pango_layout_get_pixel_size(void *layout, int *width, int *height);
void pango_layout_set_font_description(void *layout, const void *font);
void pango_layout_set_text(void *layout, const char *text, int length);
void pango_layout_set_width(void *layout, int width);
void *gdk_pixbuf_add_alpha(const void *pixbuf, int substitutes, unsigned char r, unsigned char g, unsigned char b);
unsigned char *gdk_pixbuf_get_pixels(const void *pixbuf);
int gdk_pixbuf_get_height(const void *pixbuf);
int gdk_pixbuf_get_rowstride(const void *pixbuf);
int gdk_pixbuf_get_width(const void *pixbuf);
int gdk_pixbuf_loader_close(void *loader, void **error);
void *gdk_pixbuf_loader_get_pixbuf(void *loader);
void *gdk_pixbuf_loader_new_with_mime_type(const char *type, void **error);
void gdk_pixbuf_loader_set_size(void *loader, int width, int height);
int gdk_pixbuf_loader_write(void *loader, const unsigned char *bytes, size_t count, void **error);
void g_object_unref(void *object);
unsigned long g_signal_connect_data(
    void *loader, const char *signal, void (*handler)(void *loader, int width, int height, void *data), void *data,
    void *destroy_data, int flags);

#define AMBIT_DRAWING_FUNCTIONS(each)                                                                                  \
    each(cairo_arc) each(cairo_close_path) each(cairo_create) each(cairo_destroy) each(cairo_fill_preserve)            \
    each(cairo_get_source) each(cairo_image_surface_create) each(cairo_image_surface_get_data) each(cairo_line_to)     \
    each(cairo_move_to) each(cairo_new_path) each(cairo_new_sub_path) each(cairo_pattern_set_extend)                   \
    each(cairo_pattern_set_filter) each(cairo_rectangle) each(cairo_restore) each(cairo_save) each(cairo_scale)        \
    each(cairo_set_antialias) each(cairo_set_dash) each(cairo_set_fill_rule) each(cairo_set_line_cap)                  \
    each(cairo_set_line_join) each(cairo_set_line_width) each(cairo_set_source_rgba) each(cairo_set_source_surface)    \
    each(cairo_status) each(cairo_stroke_preserve) each(cairo_surface_destroy) each(cairo_surface_flush)               \
    each(cairo_surface_mark_dirty) each(cairo_translate) each(pango_cairo_create_layout)                               \
    each(pango_cairo_layout_path) each(pango_font_description_from_string) each(pango_font_description_free)           \
    each(pango_layout_get_pixel_size) each(pango_layout_set_font_description) each(pango_layout_set_text)              \
    each(pango_layout_set_width) each(g_object_unref)

#define AMBIT_DECODING_FUNCTIONS(each)                                                                                 \
    each(gdk_pixbuf_add_alpha) each(gdk_pixbuf_get_height) each(gdk_pixbuf_get_pixels) each(gdk_pixbuf_get_rowstride)  \
    each(gdk_pixbuf_get_width) each(gdk_pixbuf_loader_close) each(gdk_pixbuf_loader_get_pixbuf)                        \
    each(gdk_pixbuf_loader_new_with_mime_type) each(gdk_pixbuf_loader_set_size) each(gdk_pixbuf_loader_write)          \
    each(g_object_unref) each(g_signal_connect_data)

#define AMBIT_DECLARE(name) __typeof__(name) *name;
typedef struct {
    AMBIT_DRAWING_FUNCTIONS(AMBIT_DECLARE)
} ambit_drawing_functions;
typedef struct {
    AMBIT_DECODING_FUNCTIONS(AMBIT_DECLARE)
} ambit_decoding_functions;

// Homebrew's folder depends on the processor.
#if !defined(__APPLE__)
#define AMBIT_OPEN(name) dlopen(name ".so.0", RTLD_LAZY | RTLD_LOCAL)
#elif defined(__arm64__)
#define AMBIT_OPEN(name) dlopen("/opt/homebrew/lib/" name ".0.dylib", RTLD_LAZY | RTLD_LOCAL)
#else
#define AMBIT_OPEN(name) dlopen("/usr/local/lib/" name ".0.dylib", RTLD_LAZY | RTLD_LOCAL)
#endif
#define AMBIT_FIND(name) &&(functions->name = (__typeof__(name) *)dlsym(library, #name))

/// Finds every function in Pango and the libraries that it links. Returns 0 if any is missing.
static inline int ambit_load_drawing(ambit_drawing_functions *functions) {
    void *library = AMBIT_OPEN("libpangocairo-1.0");
    return library AMBIT_DRAWING_FUNCTIONS(AMBIT_FIND);
}

/// The same for GdkPixbuf.
static inline int ambit_load_decoding(ambit_decoding_functions *functions) {
    void *library = AMBIT_OPEN("libgdk_pixbuf-2.0");
    return library AMBIT_DECODING_FUNCTIONS(AMBIT_FIND);
}
