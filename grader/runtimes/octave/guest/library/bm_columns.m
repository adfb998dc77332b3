function parts = bm_columns(values)
  % What a `for` loop steps through, since Octave cannot step through an object.
  parts = cell(1, size(values(:, :), 2));
  for k = 1:numel(parts)
    parts{k} = values(:, k);
  end
end
