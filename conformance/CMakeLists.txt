tosaref_add_layer(PUBLIC tosaref_verif PRIVATE nlohmann_json::nlohmann_json)

file(READ report/page.html REPORT_PAGE_TEXT)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.html)
configure_file(report/page_text.h.in ${PROJECT_BINARY_DIR}/generated/conformance/page_text.h @ONLY)
target_include_directories(tosaref_conformance SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
