#include <archive.h>
#include <archive_entry.h>

// The file types are casts, which Swift does not import.
static inline int ambit_is_file(struct archive_entry *entry) {
    return archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry);
}

static inline int ambit_is_folder(struct archive_entry *entry) { return archive_entry_filetype(entry) == AE_IFDIR; }
