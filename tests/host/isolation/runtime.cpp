// A stage that leans on the C++ runtime: static objects, streams, containers and exceptions.
#include <hats/stage.h>

#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>

namespace {

thread_local std::map<std::string, uint64_t> kinds;
const hats_parameter settings[] = {{"fail", "WORD", "lets an exception out", 0}, {}};

hats_rc open_stage(hats_stage *, void **) {
    std::cout << "opened" << std::endl;
    return HATS_OK;
}

hats_rc take_batch(hats_stage *, void *, const hats_record *const *records, size_t count) {
    for (size_t i = 0; i < count; i++) {
        kinds[records[i]->kind]++;
    }
    return HATS_OK;
}

hats_rc finish_stage(hats_stage *stage, void *) {
    if (hats_is_present(hats_setting(stage, "fail"))) {
        kinds.at("no such kind")++;
    }
    std::ostringstream text;
    for (const auto &[kind, count] : kinds) {
        text << kind << '=' << count << ' ';
    }
    try {
        throw std::runtime_error(text.str());
    } catch (const std::exception &caught) {
        return hats_add_fact(stage, "caught", hats_make_text(caught.what()));
    }
}

hats_plugin describe() {
    hats_plugin plugin{};
    plugin.abi_major = HATS_ABI_MAJOR;
    plugin.size = sizeof plugin;
    plugin.id = "cpp";
    plugin.version = "1";
    plugin.flags = HATS_ROLE_EXTENSION | HATS_ORDERED;
    plugin.settings = settings;
    plugin.open = open_stage;
    plugin.batch = take_batch;
    plugin.finish = finish_stage;
    plugin.close = [](void *) {};
    return plugin;
}

} // namespace

const hats_plugin hats_plugin_entry = describe();
