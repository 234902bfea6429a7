// One lane of RESCALE from int32 to int8, with SINGLE_ROUND. The result comes a cycle later.

module rescale_unit #(
    parameter int OutputZeroPoint = -3,
    // A planted fault, to show what a failure looks like.
    parameter bit Truncates = 0
) (
    input  logic               clock,
    input  logic signed [31:0] value,
    input  logic signed [31:0] multiplier,
    input  logic        [ 5:0] shift,
    output logic signed [ 7:0] result
);

  logic signed [63:0] half, scaled;

  always_comb begin
    half   = Truncates ? 0 : 64'sd1 <<< (shift - 1);
    scaled = ((64'(value) * 64'(multiplier) + half) >>> shift) + 64'(OutputZeroPoint);
  end

  always_ff @(posedge clock) result <= scaled > 127 ? 127 : scaled < -128 ? -128 : 8'(scaled);

endmodule
