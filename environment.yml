# From the folder of this file: conda env create -f environment.yml
name: sensorlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9.13
  - ipykernel>=6.29
  - ipywidgets>=8.1.3
  - jinja2>=3.1.4
  - joblib>=1.4
  - jupyterlab>=4.2
  - jupytext>=1.16.4
  - lazy-loader>=0.4
  - matplotlib-base>=3.10.7
  - nbclient>=0.10
  - nbformat>=5.10
  - numpy>=2.0
  - openpyxl>=3.1.5
  - pandas>=2.2.2
  - pillow>=11.1
  - pooch>=1.8
  - scikit-learn>=1.6
  - scipy>=1.14
  - sympy>=1.13
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - pip
  - pip:
      - piqp>=0.6
      - -e .
