function text = bm_label(value)
  MAX_BYTES = 400;
  try
    if ~ischar(value) || rows(value) > 1
      value = strjoin(cellstr(string(value))(:)', "\n");
    end
    text = __u8_validate__(strtrim(value(1:min(end, MAX_BYTES))));
  catch
    text = '';
  end
end
