function sketches = bm_sketches(plots)
  % The last pairs of axes that hold anything, within the limits of the host's Sketch.
  MAX_SKETCHES = 6;
  MAX_STROKES = 2000;
  MAX_NUMBERS = 50000;
  sketches = {};
  for k = numel(plots):-1:1
    axes = plots{k};
    strokes = {};
    numbers = 0;
    for call = axes.calls
      try
        for stroke = bm_strokes(call{1}{1}, call{1}(2:end), axes)
          numbers = numbers + stroke{1}.size;
          strokes{end + 1} = rmfield(stroke{1}, 'size');
          if numbers > MAX_NUMBERS, break, end
        end
      end
      if numbers > MAX_NUMBERS, break, end
    end
    if isempty(strokes)
      continue
    end
    sketch = struct('kind', 'sketch', 'title', bm_label(axes.title), 'x_label', bm_label(axes.xlabel), ...
                    'y_label', bm_label(axes.ylabel), 'y_down', isequal(axes.ydir, 'reverse'));
    sketch.strokes = strokes(1:min(end, MAX_STROKES));
    for name = 'xy'
      limits = axes.([name 'lim']);
      if isnumeric(limits) && isreal(limits) && numel(limits) == 2 && all(isfinite(limits))
        sketch.([name '_limits']) = full(double(limits(:)'));
      end
    end
    sketches = [{sketch}, sketches];
    if numel(sketches) == MAX_SKETCHES
      break
    end
  end
end
