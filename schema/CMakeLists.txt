tosaref_add_layer(PUBLIC tosaref_quant nlohmann_json::nlohmann_json PRIVATE ${flatbuffers})

set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/schema/tosa_generated.h
  COMMAND ${FLATC} --cpp --scoped-enums --reflect-names --no-warnings
          -o ${generated}/schema ${CMAKE_CURRENT_SOURCE_DIR}/tosa.fbs
  DEPENDS tosa.fbs)
add_custom_target(tosaref_generated_headers DEPENDS ${generated}/schema/tosa_generated.h)
add_dependencies(tosaref_schema tosaref_generated_headers)

tosaref_embed(tosaref_schema graph_schema ${CMAKE_CURRENT_SOURCE_DIR}/tosa.fbs)

target_include_directories(tosaref_schema SYSTEM PRIVATE ${generated})

file(GLOB presets CONFIGURE_DEPENDS datapath/presets/*.json)
tosaref_embed(tosaref_schema datapath_presets ${presets})
