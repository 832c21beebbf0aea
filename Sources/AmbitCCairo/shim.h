// Cairo draws pictures, and Pango sets their text. They are loaded when the first is drawn: linking them would add
// 9 ms to the start of every command.
#if __has_include(<cairo/cairo.h>)
#include <cairo/cairo.h>
#else
#include <cairo.h>
#endif
#include <dlfcn.h>

// Pango's own headers need GLib's, which only pkg-config can find. Package.swift says why that is not asked.
void *pango_cairo_create_layout(cairo_t *context);
void pango_cairo_layout_path(cairo_t *context, void *layout);
void *pango_font_description_from_string(const char *name);
void pango_font_description_free(void *font);
void pango_layout_get_pixel_size(void *layout, int *width, int *height);
void pango_layout_set_font_description(void *layout, const void *font);
void pango_layout_set_text(void *layout, const char *text, int length);
void pango_layout_set_width(void *layout, int width);
void g_object_unref(void *object);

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

#define AMBIT_DECLARE(name) __typeof__(name) *name;
typedef struct {
    AMBIT_DRAWING_FUNCTIONS(AMBIT_DECLARE)
} ambit_drawing_functions;

/// Finds every function in a library and those that it links. Returns 0 if it or any of them is missing.
static inline int ambit_load_drawing(const char *path, ambit_drawing_functions *functions) {
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
#define AMBIT_FIND(name) &&(functions->name = (__typeof__(name) *)dlsym(library, #name))
    return library AMBIT_DRAWING_FUNCTIONS(AMBIT_FIND);
}
