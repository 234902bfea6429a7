// Checks rescale_unit against the model: first on stored vectors, then on random ones through DPI.

module testbench #(
    parameter bit Truncates = 0
);
  import tosaref::*;

  localparam int Channels = 8;  // those of graph.tosa
  localparam int Rounds = 2000;

  logic clock = 0;
  logic signed [31:0] value, multiplier;
  logic [5:0] shift;
  logic signed [7:0] result;
  int checked = 0;

  rescale_unit #(.Truncates(Truncates)) unit (.*);

  int values[Channels], multipliers[Channels];
  byte shifts[Channels], expected[Channels];

  task automatic check_unit();
    for (int c = 0; c < Channels; c++) begin
      {value, multiplier, shift} = {values[c], multipliers[c], shifts[c][5:0]};
      #1 clock = 1;
      #1 clock = 0;
      if (result !== expected[c])
        $fatal(1, "%0d * %0d >> %0d: the unit gives %0d, and the model %0d",
               value, multiplier, shift, result, expected[c]);
      checked++;
    end
  endtask

  task automatic check_stored_vectors(string folder);
    $readmemh({folder, "/value.hex"}, values);
    $readmemh({folder, "/multiplier.hex"}, multipliers);
    $readmemh({folder, "/shift.hex"}, shifts);
    $readmemh({folder, "/result.hex"}, expected);
    check_unit();
  endtask

  task automatic check_random_vectors(string graph);
    chandle session = open_graph(graph);
    int skipped = 0;
    string reason;
    repeat (Rounds) begin
      for (int c = 0; c < Channels; c++) begin
        values[c] = $signed($urandom) >>> $urandom_range(31, 8);
        multipliers[c] = $urandom >> 1;
        shifts[c] = 8'($urandom_range(50, 20));
        set_input(session, "value", 64'(c), 64'(values[c]));
        set_input(session, "multiplier", 64'(c), 64'(multipliers[c]));
        set_input(session, "shift", 64'(c), 64'(shifts[c]));
      end
      if (run_graph(session, reason)) begin
        for (int c = 0; c < Channels; c++) expected[c] = 8'(get_output(session, "result", 64'(c)));
        check_unit();
      end else begin
        // The specification allows any result for these inputs, so there is nothing to compare.
        if (skipped == 0) $write("The first round that is skipped:\n%s", reason);
        skipped++;
      end
    end
    tosaref_session_free(session);
    $display("%0d of %0d rounds are skipped", skipped, Rounds);
  endtask

  initial begin
    string folder, graph;
    if ($value$plusargs("vectors=%s", folder)) check_stored_vectors(folder);
    if ($value$plusargs("graph=%s", graph)) check_random_vectors(graph);
    $display("%0d results equal the model's", checked);
    $finish;
  end

endmodule
