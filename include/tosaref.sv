// The SystemVerilog interface of tosaref, through DPI. See docs/testbench.md.

package tosaref;

  import "DPI-C" function void tosaref_error_free(chandle error);
  import "DPI-C" function int tosaref_error_verdict(chandle error);
  import "DPI-C" function string tosaref_error_text(chandle error);
  import "DPI-C" function chandle tosaref_options_new(output chandle options);
  import "DPI-C" function void tosaref_options_free(chandle options);
  import "DPI-C" function chandle tosaref_options_set(chandle options, string name, string value);
  import "DPI-C" function chandle tosaref_options_add_output(chandle options, string tensor_name);
  import "DPI-C" function chandle tosaref_model_load(
    string path, chandle options, output chandle model);
  import "DPI-C" function void tosaref_model_free(chandle model);
  import "DPI-C" function chandle tosaref_session_new(chandle model, output chandle session);
  import "DPI-C" function void tosaref_session_free(chandle session);
  import "DPI-C" function chandle tosaref_session_set_input_element(
    chandle session, string name, longint offset, longint value);
  import "DPI-C" function chandle tosaref_session_run(chandle session);
  import "DPI-C" function chandle tosaref_session_get_output_element(
    chandle session, string name, longint offset, output longint value);
  import "DPI-C" function chandle tosaref_session_get_overflowed_sums(
    chandle session, output longint count);
  import "DPI-C" function chandle tosaref_session_set_variable_element(
    chandle session, string name, longint offset, longint value);
  import "DPI-C" function chandle tosaref_session_get_variable_element(
    chandle session, string name, longint offset, output longint value);
  import "DPI-C" function chandle tosaref_session_reset_variables(chandle session);

  // Ends the simulation, with the diagnostics, if a call has failed.
  function automatic void check(chandle error);
    if (error != null) $fatal(1, "%s", tosaref_error_text(error));
  endfunction

  // Returns a session, for tosaref_session_free() to end.
  function automatic chandle open_graph(string path, chandle options = null);
    chandle model, session;
    check(tosaref_model_load(path, options, model));
    check(tosaref_session_new(model, session));
    tosaref_model_free(model);
    return session;
  endfunction

  // The same on a datapath: a preset, or the path of its file.
  function automatic chandle open_graph_on(string path, string datapath);
    chandle options, session;
    check(tosaref_options_new(options));
    check(tosaref_options_set(options, "datapath", datapath));
    session = open_graph(path, options);
    tosaref_options_free(options);
    return session;
  endfunction

  // Offsets are row-major. A value is an integer, or a float's bits.
  function automatic void set_input(chandle session, string name, longint offset, longint value);
    check(tosaref_session_set_input_element(session, name, offset, value));
  endfunction

  function automatic longint get_output(chandle session, string name, longint offset);
    longint value;
    check(tosaref_session_get_output_element(session, name, offset, value));
    return value;
  endfunction

  // Between runs. The other elements of the variable keep their values.
  function automatic void set_variable(chandle session, string name, longint offset, longint value);
    check(tosaref_session_set_variable_element(session, name, offset, value));
  endfunction

  function automatic longint get_variable(chandle session, string name, longint offset);
    longint value;
    check(tosaref_session_get_variable_element(session, name, offset, value));
    return value;
  endfunction

  // Returns 0, and the reason, if the specification leaves the result of these inputs open.
  function automatic bit run_graph(chandle session, output string reason);
    localparam int Unpredictable = 1;
    chandle error = tosaref_session_run(session);
    bit is_valid = error == null;
    if (tosaref_error_verdict(error) != Unpredictable) check(error);
    reason = tosaref_error_text(error);
    tosaref_error_free(error);
    return is_valid;
  endfunction

endpackage
