function count = strlength(text)
  count = bm_each_text(@numel, text, true);
end
