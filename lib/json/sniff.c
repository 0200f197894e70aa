/* Names the files that people mistake for JSON. */
#include "json/internal.h"

#define SIGNATURE(text) \
    { (const uint8_t *)(text), sizeof(text) - 1 }

static const struct {
    hats_bytes start;
    const char *advice;
} familiar[] = {
    {SIGNATURE("\x1f\x8b"), "this is a gzip file, not JSON; unpack it first"},
    {SIGNATURE("\x28\xb5\x2f\xfd"), "this is a Zstandard file, not JSON; unpack it first"},
    {SIGNATURE("\xfd\x37zXZ"), "this is an xz file, not JSON; unpack it first"},
    {SIGNATURE("BZh"), "this is a bzip2 file, not JSON; unpack it first"},
    {SIGNATURE("PK\x03\x04"), "this is a ZIP archive or an office document, not JSON"},
    {SIGNATURE("%PDF"), "this is a PDF document, not JSON"},
    {SIGNATURE("\177ELF"), "this is a program or a shared object, not JSON"},
    {SIGNATURE("-----BEGIN"), "this is a PEM file, not JSON"},
    {SIGNATURE("hats-journal v"), "this is a journal, not JSON; see `hats journal --help`"},
    {SIGNATURE("```"), "this is a Markdown code block; remove the lines of backticks around it"},
    {SIGNATURE("version https://git-lfs"),
     "this is a Git LFS pointer; fetch the file it stands for"},
    {SIGNATURE("<"), "this is HTML or XML, not JSON; a download may have saved a web page instead"},
    {SIGNATURE("\xff\xfe\0\0"), "this is UTF-32 text; save it as UTF-8"},
    {SIGNATURE("\0\0\xfe\xff"), "this is UTF-32 text; save it as UTF-8"},
    {SIGNATURE("{\0"), "this is UTF-16 text without a byte order mark; save it as UTF-8"},
    {SIGNATURE("\0{"), "this is UTF-16 text without a byte order mark; save it as UTF-8"},
    {SIGNATURE("{\\rtf"), "this is rich text (RTF); save it as plain text"},
};

const char *hats_json_sniff(hats_bytes start) {
    for (size_t i = 0; i < HATS_COUNT(familiar); i++) {
        hats_bytes rest = start;
        hats_bytes taken;
        if (hats_take(&rest, familiar[i].start.size, &taken) &&
            hats_bytes_equal(taken, familiar[i].start)) {
            return familiar[i].advice;
        }
    }
    return NULL;
}
