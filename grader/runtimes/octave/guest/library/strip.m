function text = strip(text)
  text = strtrim(text);
end
