function bm_send(message)
  MESSAGE = 2;
  state = bm_state();
  text = __u8_validate__(jsonencode(message));
  fflush(stdout);
  fwrite(state.to_host, [MESSAGE, numel(text)], 'int32');
  fwrite(state.to_host, text);
  fflush(state.to_host);
  fread(state.from_host, 4, 'double');
end
